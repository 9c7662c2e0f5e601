"""Human World Features: geometry, harmony and symmetry, as a layer on four base features.

Source: H. Eidenberger and C. Breiteneder, "Semantic Feature Layers in Content-based Image Retrieval:
Implementation of Human World Features", section 5. It names what each feature counts and gives the distances,
but no algorithms. Each docstring says what is chosen here. All seven ignore a mask.
"""
