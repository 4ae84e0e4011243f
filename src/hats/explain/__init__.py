"""Actions, relation chains, explainers and their wording."""
