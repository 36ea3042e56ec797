"""Reads the source language."""
