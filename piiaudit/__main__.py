"""`python -m piiaudit`, which is the same as the `piiaudit` command."""

from piiaudit.cli import main

if __name__ == "__main__":
    main()
