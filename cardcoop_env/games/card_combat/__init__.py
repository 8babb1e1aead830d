"""Card Combat: face cards fight, and number cards wound or heal them."""
