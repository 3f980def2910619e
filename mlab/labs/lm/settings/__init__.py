"""The parameters, in groups. `Params` joins them."""
