"""The games behind other libraries' interfaces, in a file for each library.

`spaces` and `sub_envs` hold what several share. Seating partners, restarting games and seeding are in `core`.
"""
