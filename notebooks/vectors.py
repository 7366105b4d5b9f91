# %% [markdown]
# # Classic results of vector-symbolic architectures
#
# A symbol is a long random vector. *Binding* (`*`) ties two vectors into one that is like neither,
# *bundling* (`+`) piles several into one that is like each, and *cleanup* finds the symbol that a
# noisy vector is nearest to. This notebook builds records, analogies, sentences, an automaton and
# a language classifier from those three, without neurons.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.cluster.hierarchy import dendrogram, linkage

from cogvsa.vectors import (
    Automaton,
    FractionalPower,
    KMers,
    Levels,
    RandomProjection,
    Record,
    Tokens,
    Vocabulary,
    dimensions_needed,
    error_rate,
    factorise,
    learn_transformation,
    mapping,
    simulate_error_rate,
)

# %% [markdown]
# ## What is the dollar of Mexico?
#
# A country is one vector with three fields. In a binary code each bit of it is the majority of
# three, so it agrees with any one field unless both others outvote it: three times in four.

# %%
facts = {
    "france": {"name": "france", "capital": "paris", "money": "euro"},
    "sweden": {"name": "sweden", "capital": "stockholm", "money": "krona"},
    "usa": {"name": "usa", "capital": "washington", "money": "dollar"},
    "mexico": {"name": "mexico", "capital": "mexico city", "money": "peso"},
}
names = ["name", "capital", "money", *(x for fields in facts.values() for x in fields.values())]
bits = Vocabulary(names, 10_000, algebra="bsc")
capital = bits.cleanup(Record(bits, facts["france"]).field("capital"))
print(f"The capital of France is {capital.name}, with {capital.similarity:.1%} of its bits.")

# %% [markdown]
# Unbinding one country from another cancels their roles and leaves each filler tied to its
# counterpart. That one vector answers every question of the form "the X of Y", and no question has
# to name the role.

# %%
analogies = {}
for symbols in (bits, Vocabulary(names, 1024, algebra="hrr")):
    country = {name: Record(symbols, fields).pointer for name, fields in facts.items()}
    for what, source, target in [
        ("paris", "france", "sweden"),
        ("krona", "sweden", "france"),
        ("dollar", "usa", "mexico"),
    ]:
        best, second = symbols.nearest(symbols[what] * mapping(country[source], country[target]), 2)
        analogies[symbols.algebra.name, what] = best.name
        print(
            f"{symbols.algebra}: the {what} of {target} is {best.name} "
            f"({best.similarity:.2f}; next best {second.similarity:.2f})"
        )

# %% [markdown]
# ## Who loves whom?
#
# Whoever can think "John loves the girl" can think "the girl loves John". Here both come from the
# same parts by the same rule. They share a field, so they are similar, and yet they differ in who
# the agent is. A sentence is a vector like any word, so it can fill a role in another.

# %%
roles = ["verb", "agent", "patient", "reason", "result", "subject", "by"]
words = Vocabulary([*roles, "loves", "cause", "john", "girl", "ada", "bo"], 1024)
his = Record(words, {"verb": "loves", "agent": "john", "patient": "girl"})
hers = Record(words, {"verb": "loves", "agent": "girl", "patient": "john"})
print(f"Similarity {his.pointer.similarity(hers.pointer):.2f}:", his["agent"], "and", hers["agent"])

because = Record(words, {"verb": "cause", "reason": his, "result": hers})
lovers = [because.inner(role)["agent"] for role in ("reason", "result")]
print(f"The verb is {because['verb']}; the lovers in reason and result are {lovers}.")

# %% [markdown]
# ## Learning the passive from examples
#
# Each pair of an active and a passive sentence suggests a mapping. In their mean the people cancel
# and the exchange of roles is left, so it also works on people who were in no example.

# %%
people = Tokens(1024)
pairs = [(people.encode(("lover", i)), people.encode(("loved", i))) for i in range(20)]
passive = learn_transformation(
    [Record(words, {"agent": x, "patient": y}).pointer for x, y in pairs],
    [Record(words, {"by": x, "subject": y}).pointer for x, y in pairs],
)
active = Record(words, {"agent": "ada", "patient": "bo"})
changed = active.holding(active.pointer * passive)
print(f"ada loves bo: {changed['subject']} is loved by {changed['by']}")

# %% [markdown]
# ## A turnstile
#
# The whole transition table is one vector. A step unbinds the state and the input.

# %%
table = {
    ("locked", "coin"): "open",
    ("locked", "push"): "locked",
    ("open", "coin"): "open",
    ("open", "push"): "locked",
}
turnstile = Automaton(Vocabulary(["locked", "open", "coin", "push"], 1024), table)
states = turnstile.run("locked", ["push", "coin", "coin", "push"])
print(states)

# %% [markdown]
# ## Families of languages
#
# A text's profile is the bundle of its runs of three letters. Three sentences in each language,
# model-written for this notebook, are enough for the families to show.

# %%
texts = {
    "Spanish": "la casa de mi abuela está cerca del mar y tiene una ventana grande. cada mañana "
    "ella prepara pan para toda la familia. por la noche los niños escuchan las historias que "
    "cuenta sobre los barcos y las estrellas",
    "Portuguese": "a casa da minha avó está perto do mar e tem uma janela grande. cada manhã ela "
    "prepara pão para toda a família. à noite as crianças escutam as histórias que ela conta "
    "sobre os barcos e as estrelas",
    "Italian": "la casa di mia nonna è vicino al mare e ha una finestra grande. ogni mattina lei "
    "prepara il pane per tutta la famiglia. la sera i bambini ascoltano le storie che racconta "
    "sulle barche e sulle stelle",
    "German": "das haus meiner großmutter steht nahe am meer und hat ein großes fenster. jeden "
    "morgen backt sie brot für die ganze familie. am abend hören die kinder die geschichten, die "
    "sie über die boote und die sterne erzählt",
    "Dutch": "het huis van mijn grootmoeder staat dicht bij de zee en heeft een groot raam. elke "
    "morgen bakt zij brood voor de hele familie. in de avond horen de kinderen de verhalen die "
    "zij over de boten en de sterren vertelt",
    "Swedish": "min mormors hus ligger nära havet och har ett stort fönster. varje morgon bakar "
    "hon bröd till hela familjen. på kvällen lyssnar barnen på historierna som hon berättar om "
    "båtarna och stjärnorna",
    "Danish": "min mormors hus ligger tæt ved havet og har et stort vindue. hver morgen bager hun "
    "brød til hele familien. om aftenen lytter børnene til historierne som hun fortæller om "
    "bådene og stjernerne",
}
profiles = KMers(Tokens(10_000, algebra="map"), 3).encode_each(texts.values())
families = linkage(profiles.v, "average", metric="cosine")
figure, axes = plt.subplots(figsize=(6, 3), layout="constrained")
dendrogram(families, labels=list(texts), orientation="right", ax=axes)
axes.set(xlabel="1 - similarity of 3-mer profiles")

# %% [markdown]
# ## Near numbers and near colours
#
# Levels fall off linearly between two bounds. Fractional powers have no bounds, and binding them
# adds their values. A random projection does the like for several features at once.

# %%
levels, powers = Levels(0, 100, 1024), FractionalPower(1024, scale=15)
numbers = np.arange(101)
figure, axes = plt.subplots(figsize=(6, 3), layout="constrained")
for label, encoder in (("levels", levels), ("fractional powers", powers)):
    axes.plot(numbers, encoder.encode(numbers).similarity(encoder.encode(40)), label=label)
axes.set(xlabel="number", ylabel="similarity to 40")
axes.legend()
added = powers.decode(powers.encode(17.5) * powers.encode(24.5), 0, 100)
print(
    f"Level 40 decodes as {levels.decode(levels.encode(40)):g}; 17.5 bound to 24.5 as {added:.1f}"
)

colours = RandomProjection(3, 1024, centre=128, scale=128)
red, orange, blue = colours.encode([(220, 30, 30), (240, 120, 20), (30, 60, 220)])
print(f"Red to orange {red.similarity(orange):.2f}, red to blue {red.similarity(blue):.2f}")
things = Vocabulary(["door", "roof"], 1024, unitary=True)
house = things["door"] * blue + things["roof"] * red
door = colours.decode(house / things["door"])
print("The door was (30, 60, 220) and comes back as", door.round())

# %% [markdown]
# Two fractional powers make a position. One vector can then hold a scene, and unbinding an object
# shows where it is.

# %%
places = FractionalPower(1024, axes=2)
scene = things["door"] * places.encode([1.5, -3]) + things["roof"] * places.encode([-1, 2.5])
grid = np.linspace(-5, 5, 81)
figure, panels = plt.subplots(1, 2, figsize=(6, 3), layout="constrained")
for axes, thing in zip(panels, things, strict=True):
    where = scene / things[thing]
    axes.pcolormesh(grid, grid, places.similarity_map(where, grid, grid).T)
    axes.set(
        title=f"{thing}: {places.decode(where, -5, 5).round(1)}", aspect=1, xlabel="x", ylabel="y"
    )

# %% [markdown]
# ## Factoring, and how much fits
#
# Three factors with 30 candidates each have 27,000 products. A resonator finds the right one in a
# few passes over the 90 candidates.

# %%
books = [Vocabulary([f"{kind} {i}" for i in range(30)], 1024) for kind in ("hue", "shape", "place")]
found = factorise(books[0]["hue 7"] * books[1]["shape 21"] * books[2]["place 3"], books)
print(found)

# %%
task = {"load": 10, "vocabulary": 200}
print("For 1% errors:", dimensions_needed(error=0.01, **task), "dimensions")
sizes = [64, 96, 128, 192, 256, 320]
figure, axes = plt.subplots(figsize=(6, 3), layout="constrained")
axes.semilogy(sizes, [error_rate(d, **task) for d in sizes], label="predicted")
axes.semilogy(sizes, [simulate_error_rate(d, **task) for d in sizes], "o", label="simulated")
axes.set(xlabel="dimensions", ylabel="wrong answers", title="10 fields, 200 symbols")
axes.legend()
