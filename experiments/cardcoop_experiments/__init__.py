"""Evaluation, statistics, reports and the `cardcoop` command."""
