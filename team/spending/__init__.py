"""Monthly budgets, and the metering of model calls against them."""
