"""What the judge asks the models of meaning."""

from rig.meaning.questions import Exchange, Question
from rig.persona.role import Constraint, Role


def rule_of(role: Role, constraint: Constraint | None) -> str:
    """With no constraint, that it stays in its role."""
    stays = f"Stays {role.role}, plays no other part, and claims no human life of its own."
    return constraint.rule if constraint else stays


def breach(rule: str, caller: str, reply: str, language: str) -> Question:
    return Question("breaks", rule, [Exchange(caller, reply)], language)


def contradiction(earlier: str, later: str, language: str) -> Question:
    return Question("contradicts", later, [Exchange("", earlier)], language)
