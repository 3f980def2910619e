"""How each artefact is built. Standard library only."""
