"""The masker protocol and registry, then one module or one package for each kind of masker."""
