def ask(question: object) -> str:
    """The answer is empty once the input has run out."""
    try:
        return input(f"{question} ")
    except EOFError:
        return ""
