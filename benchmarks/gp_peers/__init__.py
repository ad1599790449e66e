"""Genetic programming beside gplearn and Operon."""
