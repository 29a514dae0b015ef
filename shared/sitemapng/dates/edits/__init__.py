"""Could a reader see an edit?"""
