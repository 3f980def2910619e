"""GPT beside BERT."""
