"""Where conventions matter: teams that play well by themselves and badly with each other."""
