"""Result folders: writing them safely, resuming them, loading them and running them again."""
