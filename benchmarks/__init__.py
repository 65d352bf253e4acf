"""Timing scripts. Each measures our code beside a peer, in one run, and writes a CSV."""
