"""The blind verifier, and the checking of its verdict."""
