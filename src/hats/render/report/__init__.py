"""A drive as one web page, and its episodes as a table."""
