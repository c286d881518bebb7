"""Scan statistics on graphs (Priebe, Conroy, Marchette and Park, 2005), as published."""
