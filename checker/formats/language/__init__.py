"""The syntax of UPPAAL's language, of its queries, and of TChecker's expressions."""
