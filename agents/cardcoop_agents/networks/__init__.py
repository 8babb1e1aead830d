"""The three networks. `facts` plays on NumPy, and `plain` and `symmetric` need torch."""
