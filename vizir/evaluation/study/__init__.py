"""The user study of Stanchev et al. (2004): people judge, blind, what each descriptor retrieves."""
