//! The expressions of custom rules.
//!
//! From loosest to tightest: `&&`, `||`, one comparison, `!`, `+ -`, `* /`. That `||` binds tighter than `&&` is KiCad's.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use winnow::ascii::multispace0;
use winnow::combinator::{alt, cut_err, delimited, opt, preceded, repeat, separated};
use winnow::error::{ContextError, ErrMode};
use winnow::token::{any, none_of, one_of, take_while};
use winnow::{ModalResult, Parser};

use crate::error::excerpt;
use crate::{Problem, limits};

/// Each level takes a few frames of the stack, and a worker thread's is small.
const DEEPEST: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expression {
    All(Vec<Expression>),
    Any(Vec<Expression>),
    Not(Box<Expression>),
    /// Holds if comparing the two gives one of the orderings.
    Compare(Box<[Expression; 2]>, &'static [Ordering]),
    Number {
        value: f64,
        unit: Unit,
    },
    Text(String),
    /// Such as `A.NetName`, or `L`.
    Path(Vec<String>),
    Call(Vec<String>, Vec<Expression>),
    /// Arithmetic on something other than numbers.
    Calculation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unit {
    None,
    Nanometres,
    /// An angle or a time.
    Other,
}

pub(super) const EQUAL: &[Ordering] = &[Equal];
pub(super) const UNEQUAL: &[Ordering] = &[Less, Greater];

type Expected = &'static str;
type Parsed<T> = ModalResult<T, ContextError<Expected>>;

pub(super) fn parse(text: &str) -> Result<Expression, Problem> {
    if text.len() > limits::CONDITION_LENGTH {
        return Err(Problem::TooMany { what: "characters in one expression", most: limits::CONDITION_LENGTH });
    }
    let whole = delimited(multispace0, |input: &mut &str| all(input, 0), multispace0).parse(text);
    whole.map_err(|error| Problem::Expression {
        rest: text.get(error.offset()..).map(excerpt).filter(|rest| !rest.is_empty()).unwrap_or("its end".to_owned()),
        expected: error.inner().context().next().copied().unwrap_or("an operator"),
    })
}

fn spaced<'t, T>(
    token: impl Parser<&'t str, T, ErrMode<ContextError<Expected>>>,
) -> impl Parser<&'t str, T, ErrMode<ContextError<Expected>>> {
    preceded(multispace0, token)
}

fn one_or(join: fn(Vec<Expression>) -> Expression) -> impl Fn(Vec<Expression>) -> Expression {
    move |parts| <[_; 1]>::try_from(parts).map_or_else(join, |[only]| only)
}

fn all(input: &mut &str, depth: usize) -> Parsed<Expression> {
    let any = separated(1.., |input: &mut &str| comparison(input, depth), spaced("||")).map(one_or(Expression::Any));
    separated(1.., any, spaced("&&")).map(one_or(Expression::All)).parse_next(input)
}

fn comparison(input: &mut &str, depth: usize) -> Parsed<Expression> {
    let left = negation(input, depth)?;
    let operator = alt((
        "==".value(EQUAL),
        "!=".value(UNEQUAL),
        "<=".value(&[Less, Equal][..]),
        ">=".value(&[Greater, Equal][..]),
        "<".value(&[Less][..]),
        ">".value(&[Greater][..]),
    ));
    Ok(match opt(spaced(operator)).parse_next(input)? {
        Some(orderings) => Expression::Compare(Box::new([left, negation(input, depth)?]), orderings),
        None => left,
    })
}

fn negation(input: &mut &str, depth: usize) -> Parsed<Expression> {
    let marks: usize = repeat(0.., spaced('!')).parse_next(input)?;
    let product = |input: &mut &str| arithmetic(input, ['*', '/'], |input| signed(input, depth));
    let operand = arithmetic(input, ['+', '-'], product)?;
    Ok(if marks % 2 == 1 { Expression::Not(Box::new(operand)) } else { operand })
}

fn arithmetic(
    input: &mut &str,
    operators: [char; 2],
    operand: impl Fn(&mut &str) -> Parsed<Expression>,
) -> Parsed<Expression> {
    let mut left = operand(input)?;
    while let Some(operator) = opt(spaced(one_of(operators))).parse_next(input)? {
        left = calculate(left, operator, operand(input)?);
    }
    Ok(left)
}

fn calculate(left: Expression, operator: char, right: Expression) -> Expression {
    let (Expression::Number { value: a, unit }, Expression::Number { value: b, unit: other_unit }) = (left, right)
    else {
        return Expression::Calculation;
    };
    let value = match operator {
        '+' => a + b,
        '-' => a - b,
        '*' => a * b,
        _ => a / b,
    };
    Expression::Number { value, unit: unit.max(other_unit) }
}

fn signed(input: &mut &str, depth: usize) -> Parsed<Expression> {
    let sign = opt(spaced(one_of(['+', '-']))).parse_next(input)?;
    let inner = |input: &mut &str| match depth {
        DEEPEST => cut_err(winnow::combinator::fail.context("fewer nested parentheses")).parse_next(input),
        _ => all(input, depth + 1),
    };
    let close = || cut_err(spaced(')').context("`)` or an operator"));
    let arguments =
        alt((spaced(')').value(Vec::new()), (separated(1.., inner, spaced(',')), close()).map(|pair| pair.0)));
    let name = take_while(1.., |letter: char| letter.is_alphanumeric() || letter == '_').map(str::to_owned);
    let path = (separated(1.., name, '.'), opt(preceded(spaced('('), arguments)));
    let path = path.map(|(path, arguments)| match arguments {
        Some(arguments) => Expression::Call(path, arguments),
        None => Expression::Path(path),
    });
    let value = alt((delimited('(', inner, close()), text, number, path));
    let value = spaced(cut_err(value.context("a value"))).parse_next(input)?;
    Ok(match sign {
        Some(sign) => calculate(Expression::Number { value: 0.0, unit: Unit::None }, sign, value),
        None => value,
    })
}

fn text(input: &mut &str) -> Parsed<Expression> {
    let letters = repeat(0.., alt((preceded('\\', '\''), none_of('\''))));
    delimited('\'', letters, cut_err(any.context("a closing `'`"))).map(Expression::Text).parse_next(input)
}

fn number(input: &mut &str) -> Parsed<Expression> {
    let value: f64 = take_while(1.., ('0'..='9', '.')).parse_to().parse_next(input)?;
    let unit = alt((
        "mm".value((1e6, Unit::Nanometres)),
        "mil".value((25_400.0, Unit::Nanometres)),
        "in".value((25.4e6, Unit::Nanometres)),
        alt(("deg", "ps", "fs")).value((1.0, Unit::Other)),
    ));
    let (scale, unit) = opt(spaced(unit)).parse_next(input)?.unwrap_or((1.0, Unit::None));
    Ok(Expression::Number { value: value * scale, unit })
}
