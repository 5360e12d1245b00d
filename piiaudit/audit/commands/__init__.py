"""This package has the name audit's commands. Each imports its slow libraries only when it runs."""
