"""The AWS deployment: one construct per concern, and the build of the functions' layers."""
