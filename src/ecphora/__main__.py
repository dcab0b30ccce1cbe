"""`python -m ecphora` is the `ecphora` command."""

from ecphora.cli import main

if __name__ == "__main__":
    main()
