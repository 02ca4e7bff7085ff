from notes.social import social

Command = social.command()
