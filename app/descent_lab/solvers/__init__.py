"""The methods. They know nothing of HTTP or storage."""
