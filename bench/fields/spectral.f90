! Batches of tridiagonal solves and a Legendre-like transform, as in a weather model.
program spectral
  implicit none
  integer, parameter :: levels = 60, columns = 6000, modes = 200
  real(8), allocatable :: t(:, :), k(:, :), basis(:, :), amplitude(:, :)
  integer :: i, j, step
  allocate (t(levels, columns), k(levels, columns), basis(columns, modes), amplitude(levels, modes))
  do j = 1, columns
    do i = 1, levels
      t(i, j) = 280 + mod(i * j, 17)
      k(i, j) = 0.1d0 + 0.01d0 * mod(i + j, 9)
    end do
  end do
  do j = 1, modes
    do i = 1, columns
      basis(i, j) = (mod(i * j, 101) - 50) / 3d5
    end do
  end do
  do step = 1, 24
    do j = 1, columns
      call diffuse(t(:, j), k(:, j))
    end do
    call transform(t, basis, amplitude)
    t(:, 1:modes) = t(:, 1:modes) + amplitude
  end do
  print *, sum(t), amplitude(3, 7)
contains
  subroutine diffuse(x, kappa)
    real(8), intent(inout) :: x(:)
    real(8), intent(in) :: kappa(:)
    real(8) :: c(size(x)), pivot
    integer :: l, n
    n = size(x)
    pivot = 1 + kappa(1)
    x(1) = x(1) / pivot
    do l = 2, n
      c(l) = -kappa(l - 1) / pivot
      pivot = 1 + 2 * kappa(l) + kappa(l) * c(l)
      x(l) = (x(l) + kappa(l) * x(l - 1)) / pivot
    end do
    do l = n - 1, 1, -1
      x(l) = x(l) - c(l + 1) * x(l + 1)
    end do
  end subroutine
  subroutine transform(field, b, a)
    real(8), intent(in) :: field(:, :), b(:, :)
    real(8), intent(out) :: a(:, :)
    integer :: l, m
    do m = 1, size(b, 2)
      do l = 1, size(field, 1)
        a(l, m) = dot_product(field(l, :), b(:, m))
      end do
    end do
  end subroutine
end program
