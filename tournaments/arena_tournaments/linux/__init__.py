"""All the code that needs Linux."""
