"""What each screen says. A view reads the study and returns lines or a page; it neither asks nor saves."""
