"""What every result offers to writers, plots, reports and commands."""
