"""The networks and their inputs. A `facts` policy plays on NumPy, and the others need torch."""
