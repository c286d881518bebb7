"""MixedAD (Zhu and Zhu, AAAI 2020), as published."""
