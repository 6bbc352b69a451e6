"""Items in their forms, the fitter that chooses among them, and the renderers."""
