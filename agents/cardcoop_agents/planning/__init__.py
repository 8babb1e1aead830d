"""Agents that plan with the simulator, on samples of what their seat cannot see."""
