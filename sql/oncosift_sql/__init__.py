"""The warehouse's migrations and views, one relation per view file."""
