"""The numerical code, which knows items by number only."""
