"""Video: frames, shots, and maps for browsing them."""
