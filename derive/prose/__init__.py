"""What the sentences around a formula say about its symbols, in English or Chinese."""
