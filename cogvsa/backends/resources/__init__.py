"""Counts of neurons, synapses, spikes and synaptic operations, for any Nengo network."""
