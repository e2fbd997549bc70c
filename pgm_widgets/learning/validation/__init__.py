"""How well a model predicts, on given cases or on folds that it was not fitted to."""
