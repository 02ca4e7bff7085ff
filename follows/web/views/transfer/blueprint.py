from flask import Blueprint

# Downloads and imports share it, because its name is part of their released operation ids.
bp = Blueprint("transfer", __name__)
