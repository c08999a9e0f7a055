"""The causes of a fault in an exported graph or in a function, where there is no source to edit."""
