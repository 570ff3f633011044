"""The pages' forms. They check a request's shape and its CSRF token; what may be done is for the contest to say."""

from datetime import datetime, timedelta, timezone
from typing import Any

from wtforms import BooleanField, FileField, FloatField, Form, IntegerField, SelectMultipleField, StringField
from wtforms.csrf.session import SessionCSRF
from wtforms.validators import InputRequired, NumberRange, Optional

from arena.contest.challenges import MAX_DEALS
from arena_engine.errors import ArenaError, quoted


class Plain(Form):
    """A button and nothing more."""

    class Meta:
        csrf = True
        csrf_class = SessionCSRF
        # The token lasts as long as its session, so that an editor left open overnight can still submit.
        csrf_time_limit = None


class SignIn(Plain):
    link = StringField(default="")


class Join(SignIn):
    name = StringField(default="")
    email = StringField(default="")
    team = StringField(default="")


class ForBot(Plain):
    bot = StringField(default="")


class ForTeam(Plain):
    team = StringField(default="")


class NewLink(Plain):
    token_only = BooleanField()


class OwnBotGame(ForBot):
    game = StringField(default="")


class Challenge(OwnBotGame):
    rival = StringField(default="")
    deals = IntegerField(validators=[Optional(), NumberRange(1, MAX_DEALS)])


class Timed(Plain):
    """A time as a browser's field gives it, with the minutes by which its clock is then ahead of UTC."""

    time = StringField(default="")
    offset = IntegerField(validators=[Optional(), NumberRange(-1440 + 1, 1440 - 1)])

    def moment(self) -> float | None:
        if not (text := self.time.data):
            return None
        try:
            zone = timezone(timedelta(minutes=self.offset.data or 0))
            return datetime.fromisoformat(text).replace(tzinfo=zone).timestamp()
        except (ValueError, OverflowError):
            raise ArenaError(f"{quoted(text)} is not a date and a time.") from None


class Extension(Timed):
    team = StringField(default="")
    # Empty stands for the final.
    milestone = StringField(default="")


class Named(Plain):
    name = StringField(default="")
    undo = BooleanField()


class Milestone(Timed):
    name = StringField(default="")
    game = StringField(default="")
    against = StringField(default="")
    score = FloatField(validators=[InputRequired()])
    deals = IntegerField(validators=[Optional()])


class Disqualification(ForTeam):
    reason = StringField(default="")
    undo = BooleanField()


class Settings(Plain):
    about = StringField(default="")
    url = StringField(default="")
    practice = BooleanField()
    team_size = IntegerField(validators=[Optional()])


class ClassList(Plain):
    file = FileField()
    remove_missing = BooleanField()


class ForPerson(Plain):
    person = StringField(default="")
    team = StringField(default="")
    role = StringField(default="")


class Joining(Plain):
    open = BooleanField()


class Final(Plain):
    name = StringField(default="")
    games = SelectMultipleField(choices=[], validate_choice=False)
    schedule = StringField(default="")
    deals = IntegerField(validators=[Optional()])
    budget = StringField(default="")
    seeded_by = StringField(default="")
    hold_back = BooleanField()

    def filled(self) -> dict[str, Any]:
        """Its fields that have a value, which are keys of a tournament file."""
        return {key: value for key, value in self.data.items() if value and key != "csrf_token"}
