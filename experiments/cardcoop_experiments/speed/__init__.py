"""Speed measurements. A step is one decision with its observation, its mask and a random legal choice."""
