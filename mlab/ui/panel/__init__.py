"""The three tabs at the right: Controls, Theory and Code."""
