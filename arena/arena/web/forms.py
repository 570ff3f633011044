"""The pages' forms. They check a request's shape and its CSRF token; what may be done is for the contest to say."""

from wtforms import BooleanField, Form, IntegerField, StringField
from wtforms.csrf.session import SessionCSRF
from wtforms.validators import NumberRange, Optional

from arena.contest.challenges import MAX_DEALS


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
