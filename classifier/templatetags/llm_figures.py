from django import template

from classifier.llm.provenance import prompt_of

register = template.Library()
register.filter(prompt_of)
