"""The six answers that every tool is given to judge."""

QUIZ = [
    # id, question, answer, reference
    ("q1", "What is the capital of France?", "Paris", "Paris"),
    ("q2", "How many legs has a spider?", "Eight", "8"),
    ("q3", "Which planet is the largest?", "Saturn", "Jupiter"),
    ("q4", "When does water boil?", 'At "100 °C",\tor so', "100 degrees Celsius"),
    ("q5", "Who wrote Emma?", "Jane Austen", "Austen"),
    ("q6", "What is the symbol of gold?", "Ag", "Au"),
]
