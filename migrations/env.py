from alembic import context

from follows.db.models import Base, db

# SQLite and PostgreSQL can undo a migration that fails halfway. MySQL commits each step.
BEGIN = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "BEGIN"}

if context.is_offline_mode():
    context.configure(url=db.engine.url, target_metadata=Base.metadata, literal_binds=True)
    context.run_migrations()
else:
    with db.engine.connect() as connection:
        try:
            if begin := BEGIN.get(connection.dialect.name):
                connection.exec_driver_sql(begin)
            context.configure(
                connection=connection, target_metadata=Base.metadata, render_as_batch=True
            )
            context.run_migrations()
            connection.commit()
        except BaseException:
            connection.invalidate()
            raise
