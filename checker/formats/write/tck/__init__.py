"""The .tck writer, which first lowers a network to what TChecker has."""
