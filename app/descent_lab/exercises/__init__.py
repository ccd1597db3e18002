"""Half-steps for students to take: the question, the marking of an answer, and seeded exercises."""
