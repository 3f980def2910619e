VARIANTS = [{"l2": 0.1, "beside": "roc"}, {"solver": "gd", "beside": "loss"}, {"solver":"gd","step_size":1e6,"l2":1,"beside":"confusion"}]
